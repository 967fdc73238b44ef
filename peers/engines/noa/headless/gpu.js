export { NullEngine as Engine } from "@babylonjs/core/Engines/nullEngine.js";
