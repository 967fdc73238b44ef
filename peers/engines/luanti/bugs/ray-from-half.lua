-- A mod. Two rays rise through the underside of one node. One starts at z = -12.5, and the other a hundredth further on.

local target = vector.new(7, 14, -11)

minetest.after(0, minetest.emerge_area, target, target, function()
	for x = 4, 9 do for y = 4, 20 do for z = -14, -9 do
		minetest.set_node(vector.new(x, y, z), { name = "air" })
	end end end
	minetest.set_node(target, { name = "nodes:stone" })
	---@param z number
	local function hits(z)
		local from = vector.new(5.6, 5.5, z)
		return minetest.raycast(from, from + vector.new(1.5, 10, 1.5), false, false):next() ~= nil
	end
	print(("from z = -12.5 it hits: %s; from z = -12.49: %s"):format(hits(-12.5), hits(-12.49)))
	assert(hits(-12.49) and not hits(-12.5))
	minetest.request_shutdown()
end)
