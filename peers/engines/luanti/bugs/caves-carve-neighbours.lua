-- A mod. Generating the map chunks around one carves nodes out of it.

local low, high = vector.new(-32, -112, -32), vector.new(47, -33, 47)

local function stone()
	return select(2, minetest.find_nodes_in_area(low, high, "nodes:stone"))["nodes:stone"]
end

---@param min table
---@param max table
---@param go_on function
local function emerge(min, max, go_on)
	minetest.emerge_area(min, max, function(_, _, remaining)
		if remaining == 0 then go_on() end
	end)
end

minetest.after(0, emerge, low, high, function()
	local before = stone()
	emerge(low:offset(-1, 0, -1), high:offset(1, 0, 1), function()
		print(("the map chunk had %d nodes of stone, and has %d once its neighbours are made"):format(before, stone()))
		assert(stone() < before)
		minetest.request_shutdown()
	end)
end)
