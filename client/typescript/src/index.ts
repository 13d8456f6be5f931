export { Client, DEFAULT_ADDRESS, connect } from "./client.js";
export type { OpenOptions, Reconnections } from "./client.js";
export { Code, CollideError, TimeoutError } from "./errors.js";
export { Event, Feature, Motion, OpenMode, Pick } from "./gen/collide.js";
export type * from "./gen/collide.js";
export type { Options } from "./options.js";
export * from "./rows.js";
export { TickBuilder } from "./tick-builder.js";
export { layers, shapes } from "./values.js";
