program: app.cu
	nvcc $< -o $@
