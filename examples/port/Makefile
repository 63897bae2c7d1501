NVCC = nvcc
NVCCFLAGS = -O2

rows: main.o rows.o
	$(NVCC) $(NVCCFLAGS) $^ -o $@

%.o: %.cu rows.h
	$(NVCC) $(NVCCFLAGS) -c $< -o $@
