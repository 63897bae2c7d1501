// The warp size that the host reports follows the translation unit that asks, so each width has
// its own symbol. Renaming the symbol leaves the function's own name an ordinary one.
#pragma once

#ifdef __ANYWARP_WARP_SIZE__
#define __ANYWARP_QUOTE(text) #text
#define __ANYWARP_WIDTH_SYMBOL(name, width) __asm__(#name "_warp" __ANYWARP_QUOTE(width))
#define __ANYWARP_BY_WIDTH(name) __ANYWARP_WIDTH_SYMBOL(name, __ANYWARP_WARP_SIZE__)
#else
#define __ANYWARP_BY_WIDTH(name)
#endif
