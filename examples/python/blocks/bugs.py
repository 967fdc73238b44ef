"""Bugs of the kinds that block games ship. Each is off unless the command line names it."""

from enum import Enum


class Bug(Enum):
    FILL_STOPS_SHORT = "a fill leaves out its highest x"
    BLAST_TOO_WIDE = "a blast goes one cell further than it says"
    UNDO_NOT_SAVED = "an undo does not mark its chunk as unsaved"
    UNLOAD_DROPS_EDITS = "a chunk that waits for its mesh is unloaded without being saved"
    SAVE_SKIPS_BUSY = "a save passes over the chunks that wait for their mesh"
    BORDER_NOT_DIRTIED = "an edit dirties only its own chunk's mesh"
    CORNER_NOT_DIRTIED = "an edit dirties the meshes across faces, but not across edges, which it shades too"
    LATE_NEIGHBOUR = "a chunk is not meshed again when its neighbour loads"
    STALE_JOB_WINS = "a slow mesh job overwrites the result of a newer one"
    UNLOAD_KEEPS_JOB = "a mesh job is delivered after its chunk was unloaded"
    GLASS_HIDES = "any solid neighbour hides a face"
    MESH_DROPPED_EARLY = "the old mesh goes when its job starts, and not when that ends"
    BUDGET_ASKED_FIRST = "a frame with no budget does nothing"
    LIGHT_STAYS = "light can only grow brighter"
    LIGHT_STOPS_AT_BORDER = "a chunk that loads does not light its neighbours"
    TREES_SHARE_RANDOM = "all chunks draw their trees from one random generator"
    LEAVES_REPLACE_EDITS = "a chunk that is made writes its leaves into its loaded neighbours"
    VIEW_ONE_SHORT = "the search around the camera stops a chunk short on its low side"
    JUMP_KEEPS_CHUNKS = "only chunks near the camera are considered for unloading"
    VIEW_FLICKERS = "chunks load by their centre, and unload by their lowest corner"
    RAY_TRUNCATES = "a ray's first cell is rounded towards zero"

    @property
    def word(self) -> str:
        return self.name.lower().replace("_", "-")

    @property
    def is_on(self) -> bool:
        return self in switched_on


switched_on: set[Bug] = set()
