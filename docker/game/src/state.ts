// What Colyseus keeps in step with the players' pages. Positions are in cells.
import { MapSchema, Schema, type } from "@colyseus/schema";

/** It has `x` and `y`, so navd takes it as a place. */
export class Unit extends Schema {
  @type("float32") x = 0;
  @type("float32") y = 0;
  @type("float32") health = 1;
  /** The creep that a tower is shooting at. */
  @type("string") target = "";
}

export const unitAt = ({ x, y }: { x: number; y: number }): Unit => new Unit().assign({ x, y });

export class State extends Schema {
  @type("uint16") cols = 0;
  /** The level's cells, row by row. 0 is a wall. */
  @type(["uint8"]) cells: number[] = [];
  @type(Unit) spawn = unitAt({ x: 0.5, y: 3.5 });
  @type(Unit) base = unitAt({ x: 22.5, y: 3.5 });

  @type("string") phase: "building" | "fighting" | "lost" = "building";
  @type("uint32") gold = 100;
  @type("uint8") lives = 20;

  @type({ map: Unit }) towers = new MapSchema<Unit>();
  @type({ map: Unit }) creeps = new MapSchema<Unit>();
  @type({ map: Unit }) heroes = new MapSchema<Unit>();
  @type({ map: Unit }) defenders = new MapSchema<Unit>();
}
