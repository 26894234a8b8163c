<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="stone" tilewidth="16" tileheight="16" tilecount="3" columns="3">
 <image source="stone.png" width="48" height="16"/>
 <tile id="1" type="Masonry">
  <properties>
   <property name="collides" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="2">
  <properties>
   <property name="slowness" type="float" value="2.5"/>
  </properties>
 </tile>
</tileset>
