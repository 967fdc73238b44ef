-- A mod. Rays of 2 nodes go down into level ground, 1 node below their start, each through the edge between two nodes.

minetest.after(0, minetest.emerge_area, vector.new(0, 0, 0), vector.new(0, 0, 0), function()
	for x = -30, 40 do
		for y = 0, 4 do
			for z = -2, 2 do
				minetest.set_node(vector.new(x, y, z), { name = y < 2 and "nodes:stone" or "air" })
			end
		end
	end
	local missed = 0
	for x = -24, 25 do
		local from = vector.new(x - 0.5, 2.5, -0.5)
		local hit = minetest.raycast(from, from + vector.new(1, -1, 0.5):normalize() * 2, false, false):next()
		missed = missed + (hit and 0 or 1)
	end
	print(("%d of 50 rays end inside the ground and hit nothing"):format(missed))
	assert(missed > 0)
	minetest.request_shutdown()
end)
