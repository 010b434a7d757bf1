<?xml version="1.0" encoding="UTF-8"?>
<schemalist>
  <schema id="org.example.LocalChat" path="/org/example/LocalChat/">
    <key name="models" type="a(ss)">
      <default>[]</default>
      <summary>The names and URIs of the models that were used, the current one first</summary>
    </key>
    <key name="use-gpu" type="b">
      <default>false</default>
      <summary>Whether the model computes on the GPU</summary>
    </key>
    <key name="conversation" type="s">
      <default>''</default>
      <summary>The id of the conversation in view</summary>
    </key>
    <key name="default-width" type="i">
      <default>920</default>
    </key>
    <key name="default-height" type="i">
      <default>680</default>
    </key>
    <key name="maximized" type="b">
      <default>false</default>
    </key>
  </schema>
</schemalist>
