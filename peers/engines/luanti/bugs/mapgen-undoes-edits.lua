-- A mod. Nodes are set at the edge of a finished map chunk, one in each step, while the next map chunk is generated.

local edge, beyond = vector.new(47, 0, 0), vector.new(48, 0, 0)
local placed, is_done = {}, false

local function place()
	if is_done then
		local lost = 0
		for _, at in ipairs(placed) do
			lost = lost + (minetest.get_node(at).name == "nodes:glass" and 0 or 1)
		end
		print(("%d of %d nodes are gone once the next map chunk is made"):format(lost, #placed))
		assert(lost > 0)
		return minetest.request_shutdown()
	elseif #placed < 1024 then
		placed[#placed + 1] = edge:offset(0, #placed % 32, math.floor(#placed / 32))
		minetest.set_node(placed[#placed], { name = "nodes:glass" })
	end
	minetest.after(0, place)
end

minetest.after(0, minetest.emerge_area, edge, edge, function()
	minetest.after(0, minetest.emerge_area, beyond, beyond, function() is_done = true end)
	minetest.after(0, place)
end)
