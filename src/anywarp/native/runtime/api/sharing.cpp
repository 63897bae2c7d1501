// Symbols cannot join the copies: dlopen, version scripts and -Bsymbolic all hide them. So each
// copy announces itself in an ELF note, which the loader shows to everyone.
#include "sharing.h"

#include <link.h>
#include <stdint.h>
#include <string.h>

#include <atomic>

#include "../support/threading.h"

using Choice = std::atomic<const anywarp::SharedState*>;

extern "C" {
__attribute__((visibility("hidden"), used)) Choice anywarp_chosen_state{nullptr};
}

#define ANYWARP_TEXT(value) #value
#define ANYWARP_NOTE(layout)                         \
  ".pushsection .note.anywarp, \"a\", %note\n"       \
  ".balign 4\n"                                      \
  ".long 8, 4, " ANYWARP_TEXT(layout) "\n"           \
  ".asciz \"anywarp\"\n"                             \
  ".long anywarp_chosen_state - .\n"                 \
  ".popsection"
asm(ANYWARP_NOTE(ANYWARP_LAYOUT));

namespace anywarp {
namespace {

struct Note {
  ElfW(Nhdr) header;  // its type is a digest of the runtime's headers
  char name[8];
  int32_t distance;  // from here to that copy's choice

  const Choice& choice() const {
    return *reinterpret_cast<const Choice*>(reinterpret_cast<uintptr_t>(&distance) + distance);
  }
};

size_t padded(size_t bytes) { return (bytes + 3) & ~size_t(3); }

int adopt_choice(dl_phdr_info* object, size_t, void* result) {
  for (int i = 0; i < object->dlpi_phnum; ++i) {
    const ElfW(Phdr)& segment = object->dlpi_phdr[i];
    if (segment.p_type != PT_NOTE || segment.p_align != 4) continue;
    uintptr_t place = object->dlpi_addr + segment.p_vaddr;
    for (uintptr_t end = place + segment.p_memsz; place + sizeof(Note) <= end;) {
      const Note& note = *reinterpret_cast<const Note*>(place);
      bool is_ours = note.header.n_type == ANYWARP_LAYOUT && !memcmp(note.name, "anywarp", 8);
      if (const SharedState* chosen = is_ours ? note.choice().load() : nullptr) {
        *static_cast<const SharedState**>(result) = chosen;
        return 1;
      }
      place += sizeof note.header + padded(note.header.n_namesz) + padded(note.header.n_descsz);
    }
  }
  return 0;
}

// Runs as a callback only to hold the loader's lock, so that two copies cannot both come first.
int choose(dl_phdr_info*, size_t, void* own) {
  auto* chosen = static_cast<const SharedState*>(own);
  dl_iterate_phdr(adopt_choice, &chosen);
  anywarp_chosen_state = chosen;
  return 1;
}

}  // namespace

const SharedState& shared_state(const SharedState& own) {
  if (!anywarp_chosen_state) {
    pin_own_code();  // the state will point into this copy's code
    dl_iterate_phdr(choose, const_cast<SharedState*>(&own));
  }
  return *anywarp_chosen_state;
}

}  // namespace anywarp
