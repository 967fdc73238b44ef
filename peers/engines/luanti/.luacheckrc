std = "luajit"
globals = { "minetest" }
read_globals = { "vector", "VoxelArea", "VoxelManip" }
max_line_length = 140
