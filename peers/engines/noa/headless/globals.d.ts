/** Added by build.js. */
declare function resetScans(): void;
