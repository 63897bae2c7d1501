#pragma once

// Each adds to `*result`. Both pointers are the device's.
void sum(const int* values, int size, int* result);
void count_positive(const int* values, int size, int* result);
