-- The game: a few nodes of each kind that light and rays tell apart.

local clear = { drawtype = "glasslike", paramtype = "light" }

---@type table<string, table>
local nodes = {
	stone = {},
	dirt = {},
	glass = { drawtype = "glasslike", paramtype = "light", sunlight_propagates = true },
	leaves = clear,
	lamp = { drawtype = "glasslike", paramtype = "light", light_source = 14 },
	water = { drawtype = "glasslike", paramtype = "light", pointable = false, walkable = false },
}
for name, definition in pairs(nodes) do
	definition.is_ground_content = name == "stone"
	minetest.register_node("nodes:" .. name, definition)
end

local generated = {
	stone = "stone cobble desert_stone gravel sand desert_sand",
	dirt = "dirt dirt_with_grass tree jungletree apple",
	leaves = "leaves jungleleaves",
	water = "water_source river_water_source lava_source",
}
for name, aliases in pairs(generated) do
	for alias in aliases:gmatch("%S+") do
		minetest.register_alias("mapgen_" .. alias, "nodes:" .. name)
	end
end
