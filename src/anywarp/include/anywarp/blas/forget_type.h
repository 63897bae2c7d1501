// Part of each_type.h.
#undef __IS_COMPLEX
#undef __MAGNITUDE
#undef __BY_REAL
#undef __SCALAR
#undef __REAL
#undef __TYPED
#undef __INDEX
