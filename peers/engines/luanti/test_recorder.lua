-- Run by test_recorder.py: it changes generated terrain in each way that the recorder sees, and prints what the map then has.

minetest.after(0, minetest.emerge_area, vector.new(-20, -20, -20), vector.new(20, 20, 20), function(_, _, remaining)
	if remaining > 0 then return end
	minetest.after(0, function()
		minetest.set_node(vector.new(1, 2, 3), { name = "nodes:glass" })
		minetest.swap_node(vector.new(-1, -9, 3), { name = "nodes:lamp" })
		minetest.remove_node(vector.new(0, -12, 0))
		minetest.bulk_set_node({ vector.new(-3, 1, -3), vector.new(3, 1, -3) }, { name = "nodes:dirt" })
		local manip = VoxelManip(vector.new(-2, -2, -2), vector.new(2, 2, 2))
		manip:set_node_at(vector.new(-2, -2, -2), { name = "nodes:leaves" })
		manip:write_to_map()
		for x = -3, 3 do for y = -12, 3 do for z = -3, 3 do
			print(('{"probe": {"cell": [%d, %d, %d]}}'):format(x, y, z))
			print(('{"expect": {"material": "%s"}}'):format(minetest.get_node(vector.new(x, y, z)).name))
		end end end
		minetest.request_shutdown()
	end)
end)
