export type * from "./generated/schema.js";
export type { CallOptions } from "./connection.js";
export type { Agent, AgentChanges, AgentOptions, CrowdOptions, Ids, MoveOptions, NearbyOptions, RoomCrowd } from "./crowd.js";
export { NavError, isOutage, type ErrorCode } from "./errors.js";
export type { FieldFloor } from "./field-floor.js";
export type { LocalField } from "./field.js";
export type {
  GraphDefinition,
  GraphEditOptions,
  GraphPathOptions,
  WaypointGraph,
} from "./graph.js";
export { HexLayout } from "./hex.js";
export type { ConnectOptions } from "./reconnector.js";
export { connect, type GridDefinition, type LoadOptions } from "./nav.js";
export type { Nav, RoomOptions } from "./nav.js";
export type {
  Destination,
  PathOptions,
  WalkLink,
  WatchOptions,
  WatchedPath,
} from "./path.js";
export type { EditOptions, FieldDefinition, Room } from "./room.js";
export { bt, type Behaviour, type Target } from "./tree.js";
export type { Vector, Walker } from "./vector.js";
export type { List } from "./wire.js";
