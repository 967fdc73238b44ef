-- A mod. A lamp lights a node 6 away, until the next map chunk is generated.

minetest.set_mapgen_setting("mg_name", "v6", true)
local lamp, lit = vector.new(0, 44, 26), vector.new(0, 44, 32)

---@param at table
---@param go_on function
local function emerge(at, go_on)
	minetest.emerge_area(at, at, function() minetest.after(0, go_on) end)
end

minetest.after(0, emerge, lamp, function()
	minetest.set_node(lamp, { name = "nodes:lamp" })
	local before = minetest.get_node_light(lit, 0)
	emerge(vector.new(0, 0, 48), function()
		local after = minetest.get_node_light(lit, 0)
		print(("the light at night was %d, and is %d once the next map chunk is made"):format(before, after))
		assert(after < before)
		minetest.request_shutdown()
	end)
end)
