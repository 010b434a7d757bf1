<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.example.LocalChat</id>
  <name>Local Chat</name>
  <summary>Talk with a language model</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>MIT</project_license>
  <description>
    <p>
      Chat with a language model that runs on your own computer. Type or dictate a message, and
      show the model a picture. Replies appear as they are written, and you can stop them at any
      time. Your chats are saved on this device.
    </p>
  </description>
  <launchable type="desktop-id">org.example.LocalChat.desktop</launchable>
  <url type="homepage">https://example.org/local-chat</url>
  <content_rating type="oars-1.1"/>
  <requires>
    <display_length compare="ge">360</display_length>
  </requires>
  <supports>
    <control>keyboard</control>
    <control>pointing</control>
    <control>touch</control>
  </supports>
</component>
