-- Answers redig's calls on standard input, for one world. adapter.py starts and kills the server.
-- A setting with a finding's name works round that finding.

---@alias Cell integer[]
---@alias Region {min: Cell, max: Cell}

local BLOCK = 16
local EDITS = { block = true, fill = true, write = true }
--- A log may have any part of the palette, and redig numbers it in the log's order.
local numbers = { [minetest.CONTENT_AIR] = 0, [minetest.CONTENT_IGNORE] = "null" }
--- Only these keep light in their `param1`.
local is_lit = { [minetest.CONTENT_AIR] = true }
local names = minetest.settings:get("redig_materials"):split(",")
for number, name in ipairs(names) do
	local id = minetest.get_content_id("nodes:" .. name)
	numbers[id], is_lit[id] = number, minetest.registered_nodes["nodes:" .. name].paramtype == "light"
end

---@param cell Cell
local function at(cell) return vector.new(cell[1], cell[2], cell[3]) end
---@param name string
local function node(name) return name == "air" and name or "nodes:" .. name end
---@param name string
local function material(name) return (name:gsub("^nodes:", "")) end

--- Calls `visit` with the lowest node of each map block of a region, and its hash.
---@param region Region
---@param visit fun(low: table, hash: number)
local function each_block(region, visit)
	local low, high = (at(region.min) / BLOCK):floor(), (at(region.max) / BLOCK):floor()
	for x = low.x, high.x do for y = low.y, high.y do for z = low.z, high.z do
		local corner = vector.new(x, y, z) * BLOCK
		visit(corner, minetest.hash_node_position(corner))
	end end end
end

--- The blocks that are kept loaded, as a player's would be: true once they have emerged.
---@type table<number, boolean>
local held = {}
--- Those that have been let go, and that the server has yet to unload.
---@type table<number, table>
local released = {}
local emerging = 0

--- Lets the server run until `is_done`.
---@param is_done fun(): boolean
local function wait(is_done)
	while not is_done() do coroutine.yield() end
end

---@param region Region
---@param name_at fun(index: integer): string
local function write_region(region, name_at)
	local manip = VoxelManip(at(region.min), at(region.max))
	local low, high = manip:get_emerged_area()
	local data, index = manip:get_data(), 0
	for place in VoxelArea:new({ MinEdge = low, MaxEdge = high }):iterp(at(region.min), at(region.max)) do
		index = index + 1
		data[place] = minetest.get_content_id(node(name_at(index)))
	end
	manip:set_data(data)
	manip:write_to_map(true)
end

---@type table<string, fun(op: table): table?>
local ops = { frame = function() coroutine.yield() end }

function ops.block(op) minetest.set_node(at(op.cell), { name = node(op.material) }) end
function ops.fill(op) write_region(op, function() return op.material end) end

function ops.write(op)
	local max = { op.min[1] + op.size[1] - 1, op.min[2] + op.size[2] - 1, op.min[3] + op.size[3] - 1 }
	write_region({ min = op.min, max = max }, function(index)
		return op.density[index] <= 0 and "air" or op.material and op.material[index] or names[1]
	end)
end

---@param region Region
local function columns(region) return { min = { region.min[1], -16, region.min[3] }, max = { region.max[1], 31, region.max[3] } } end

function ops.load(region)
	each_block(columns(region), function(corner, hash)
		if held[hash] ~= nil then return end
		held[hash], released[hash], emerging = false, nil, emerging + 1
		minetest.forceload_block(corner, true)
		minetest.emerge_area(corner, corner, function()
			emerging = emerging - 1
			if held[hash] ~= nil then held[hash] = true end
		end)
	end)
end

function ops.unload(region)
	each_block(columns(region), function(corner, hash)
		if held[hash] == nil then return end
		held[hash], released[hash] = nil, corner
		minetest.forceload_free_block(corner, true)
	end)
end

function ops.settle()
	wait(function() return emerging == 0 end)
	-- The least that keeps the blocks in use, since the server looks every 2.92 s.
	minetest.settings:set("server_unload_unused_data_timeout", 3)
	for _, corner in pairs(released) do
		wait(function() return not minetest.compare_block_status(corner, "loaded") end)
	end
	minetest.settings:set("server_unload_unused_data_timeout", 1e9)
	released = {}
end

--- The server saves on a timer, which server.py sets to every step.
function ops.save()
	coroutine.yield()
end

function ops.probe(op) return { material = material(minetest.get_node(at(op.cell)).name) } end

function ops.ray(op)
	-- Node c is centred on c.
	local from, dir = at(op.from):subtract(0.5), at(op.dir)
	if minetest.settings:get_bool("ray-from-half") then
		from = from:apply(function(c) return c < 0 and math.abs(c % 1 - 0.5) < 0.005 and math.floor(c) + 0.505 or c end)
	end
	dir = (dir / math.max(math.abs(dir.x), math.abs(dir.y), math.abs(dir.z))):normalize()
	local hit = minetest.raycast(from, from + dir * op.max, false, false):next()
	if not hit then return { hit = false } end
	local function list(v) return { v.x, v.y, v.z } end
	local distance = from:distance(hit.intersection_point)
	return { hit = true, distance = distance, cell = list(hit.under), before = list(hit.above), normal = list(hit.intersection_normal) }
end

--- The map blocks that have been read since the last operation. Regions overlap in most of theirs.
---@type table<number, {ids: integer[], light: integer[]}>
local blocks = {}

--- Adds to a list of runs. It holds the pieces of their JSON, since a string for each run would be slow.
local function extend(runs, count, value)
	local last = #runs
	if runs[last - 1] == value then runs[last - 3] = runs[last - 3] + count return end
	runs[last + 1], runs[last + 2], runs[last + 3], runs[last + 4] = count, ",", value, "],["
end

local function as_json(runs) return "[[" .. table.concat(runs, "", 1, #runs - 1) .. "]]" end

---@param region Region
local function read(region)
	each_block(region, function(corner, hash)
		-- A VoxelManip would load a block that is not.
		if blocks[hash] or not (held[hash] and minetest.compare_block_status(corner, "loaded")) then return end
		local manip = VoxelManip(corner, corner)
		blocks[hash] = { ids = manip:get_data(), light = manip:get_light_data() }
	end)
	local materials, days, nights = {}, {}, {}
	local count, last_id, last_light = 0, nil, nil
	local function add(id, light)
		if count > 0 and (id ~= last_id or light ~= last_light) then
			extend(materials, count, numbers[last_id])
			extend(days, count, last_light % 16)
			extend(nights, count, math.floor(last_light / 16))
			count = 0
		end
		count, last_id, last_light = count + 1, id, light
	end
	local min, max = at(region.min), at(region.max)
	for z = min.z, max.z do for y = min.y, max.y do for corner = min.x - min.x % BLOCK, max.x, BLOCK do
		local block = blocks[minetest.hash_node_position({ x = corner, y = y - y % BLOCK, z = z - z % BLOCK })]
		local row = (z % BLOCK * BLOCK + y % BLOCK) * BLOCK + 1 - corner
		for place = row + math.max(corner, min.x), row + math.min(corner + BLOCK - 1, max.x) do
			local id = block and block.ids[place] or minetest.CONTENT_IGNORE
			add(id, is_lit[id] and block.light[place] or 0)
		end
	end end end
	add()
	return ('{"material":%s,"day":%s,"night":%s}'):format(as_json(materials), as_json(days), as_json(nights))
end

local serve = coroutine.wrap(function()
	for line in function() return io.read() end do
		local call, args = next(minetest.parse_json(line))
		if call == "whole.read" then
			io.write('{"ok":', read(args.region), "}\n")
		else
			local name, op = next(args.op)
			blocks = {}
			if minetest.settings:get_bool("mapgen-undoes-edits") and EDITS[name] then
				wait(function() return emerging == 0 end)
			end
			local answer = ops[name] and ops[name](op)
			io.write('{"ok":', answer and minetest.write_json(answer) or "{}", "}\n")
		end
		io.flush()
	end
	minetest.request_shutdown()
	wait(function() return false end)
end)
minetest.register_globalstep(function() serve() end)
