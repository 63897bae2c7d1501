#pragma once

void launch_row_stats(const float* values, int rows, int columns, float* means, int* above);
