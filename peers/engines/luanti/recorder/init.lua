-- Writes a running server's node changes to redig-DATE.jsonl in the world's folder.
--
-- Before the first change in a map block, the log gets that block as terrain. So it needs no map generator.

local path = minetest.get_worldpath() .. os.date("/redig-%Y%m%d-%H%M%S.jsonl")
local file = assert(io.open(path, "a"))
--- The map blocks that the log has.
---@type table<number, boolean>
local known = {}
local has_changed = false

---@param name string
local function quoted(name)
	return minetest.write_json((name == "ignore" or not minetest.registered_nodes[name]) and "air" or name)
end

---@param at table
local function cell(at) return ("[%d, %d, %d]"):format(at.x, at.y, at.z) end

--- Logs a map block as the map has it now.
---@param op "base"|"write"
---@param corner table
local function log_block(op, corner)
	local runs, data, start = {}, VoxelManip(corner, corner):get_data(), 1
	for at = 2, #data + 1 do
		if data[at] ~= data[start] then
			runs[#runs + 1] = ("[%d, %s]"):format(at - start, quoted(minetest.get_name_from_content_id(data[start])))
			start = at
		end
	end
	file:write(('{"%s": {"min": %s, "size": [16, 16, 16], "material": [%s]}}\n'):format(op, cell(corner), table.concat(runs, ", ")))
	has_changed = true
end

---@param at table
local function corner_of(at) return vector.multiply(vector.floor(vector.divide(vector.round(at), 16)), 16) end

---@param at table a node that is about to change
local function log_terrain(at)
	local corner = corner_of(at)
	local hash = minetest.hash_node_position(corner)
	if known[hash] or not minetest.get_node_or_nil(corner) then return end
	known[hash] = true
	log_block("base", corner)
	file:write(('{"load": {"min": %s, "max": %s}}\n'):format(cell(corner), cell(corner)))
end

---@param at table a node that has changed
local function log_node(at)
	local node = minetest.get_node_or_nil(at)
	if not node then return end
	file:write(('{"block": {"cell": %s, "material": %s}}\n'):format(cell(vector.round(at)), quoted(node.name)))
	has_changed = true
end

-- Digging, placing and falling nodes all come through these.
for _, name in ipairs({ "set_node", "add_node", "swap_node", "remove_node", "bulk_set_node" }) do
	local change = minetest[name]
	minetest[name] = function(at, ...)
		local places = name == "bulk_set_node" and at or { at }
		for _, place in ipairs(places) do log_terrain(place) end
		local result = change(at, ...)
		for _, place in ipairs(places) do log_node(place) end
		return result
	end
end

--- What a map generator writes is terrain, and no change.
---@type table<table, boolean>
local generating = setmetatable({}, { __mode = "k" })
local get_mapgen_object = minetest.get_mapgen_object
---@param name string
function minetest.get_mapgen_object(name)
	local found = { get_mapgen_object(name) }
	if found[1] then generating[found[1]] = true end
	return unpack(found)
end

---@param write_to_map function
---@param manip table
local function log_write(write_to_map, manip, ...)
	local low, high = manip:get_emerged_area()
	local corners = {}
	if not generating[manip] then
		for x = low.x, high.x, 16 do for y = low.y, high.y, 16 do for z = low.z, high.z, 16 do
			corners[#corners + 1] = vector.new(x, y, z)
		end end end
	end
	for _, corner in ipairs(corners) do log_terrain(corner) end
	write_to_map(manip, ...)
	for _, corner in ipairs(corners) do log_block("write", corner) end
end

-- No VoxelManip can be made while mods load.
minetest.after(0, function()
	local methods = getmetatable(VoxelManip())
	local write_to_map = methods.write_to_map
	methods.write_to_map = function(...) log_write(write_to_map, ...) end
end)

minetest.register_on_liquid_transformed(function(places)
	for _, at in ipairs(places) do
		if known[minetest.hash_node_position(corner_of(at))] then log_node(at) end
	end
end)

minetest.register_on_mods_loaded(function()
	local materials = {}
	for name, node in pairs(minetest.registered_nodes) do
		if name ~= "air" and name ~= "ignore" then
			local look = node.drawtype or "normal"
			local is_cube = look == "normal" or look == "liquid" or look:find("^glasslike") or look:find("^allfaces")
			local material = { name = name, opaque = look == "normal", cube = is_cube ~= nil, pickable = node.pointable }
			materials[#materials + 1] = minetest.write_json(material)
		end
	end
	table.sort(materials)
	local world = '{"world": {"surface": "cubes", "terrain": "empty", "autoload": false, "materials": [%s]}}\n'
	file:write(world:format(table.concat(materials, ", ")))
	file:write('{"note": {"text": "Luanti is left-handed, so this world is mirrored."}}\n')
end)

-- Each step is flushed, so a crash loses one at most.
minetest.register_globalstep(function()
	if has_changed then
		has_changed = false
		file:write('{"frame": {}}\n')
		file:flush()
	end
end)
minetest.register_on_shutdown(function() file:flush() end)
