<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/example/LocalChat/js">
    <file>application.js</file>
    <file>chat.css</file>
    <file>chat.js</file>
    <file>dialogs.js</file>
    <file>ggml.js</file>
    <file>main.js</file>
    <file>turn.js</file>
    <file>turn.ui</file>
    <file>util.js</file>
    <file>window.js</file>
    <file>window.ui</file>
  </gresource>
</gresources>
