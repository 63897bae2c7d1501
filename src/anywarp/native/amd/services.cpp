// Printing, assertions and traps, as an AMD GPU runs them. The runtime reads what they post.
#include "services.h"

using namespace anywarp::gpu;

namespace {

bool is_one_of(char c, const char* choices) {
  while (*choices && *choices != c) ++choices;
  return *choices;
}

unsigned length(const char* text, unsigned most = ~0u) {
  unsigned count = 0;
  while (count < most && text[count]) ++count;
  return count;
}

unsigned padded(unsigned bytes) { return (bytes + 7) & ~7u; }

// Returns the end of the copy, which is padded and ends in NUL.
char* copy_text(char* to, const char* from, unsigned bytes) {
  for (unsigned i = 0; i < bytes; ++i) to[i] = from[i];
  to[bytes] = 0;
  return to + padded(bytes + 1);
}

// Reads the arguments as the runtime's `format_packed` will.
class Arguments {
 public:
  // Calls `on_text(offset, text, length)` for each string.
  template <class OnText> Arguments(const char* format, const char* packed, OnText on_text)
      : packed_(packed) {
    while (packed && *format) {
      if (*format++ != '%') continue;
      const Arguments before = *this;
      const char* at = format;
      while (is_one_of(*at, "-+ #0")) ++at;
      field(at);
      const unsigned precision = *at == '.' ? field(++at) : ~0u;
      const char* size = at;
      while (is_one_of(*at, "hlLjzt")) ++at;
      if (!is_one_of(*at, "cdiouxXaAeEfFgGps")) {
        *this = before;
        format += *format == '%';
        continue;
      }
      const bool narrow = is_one_of(*at, "cdiouxX") && (*at == 'c' || at == size || *size == 'h');
      const unsigned offset = next(narrow ? 4 : 8);
      if (const char* text = *at == 's' ? *(const char* const*)(packed + offset) : nullptr)
        on_text(offset, text, length(text, precision));
      format = at + 1;
    }
  }

  unsigned bytes = 0, count = 0;

 private:
  unsigned next(unsigned size) {
    ++count;
    bytes = (bytes + size - 1 & -size) + size;
    return bytes - size;
  }

  // A width or precision.
  unsigned field(const char*& at) {
    if (*at == '*') return ++at, *(const unsigned*)(packed_ + next(4));
    unsigned number = 0;
    for (; *at >= '0' && *at <= '9'; ++at) number = number * 10 + (*at - '0');
    return number;
  }

  const char* packed_;
};

// Not inlined, to keep kernels small.
__attribute__((noinline)) int post(Mailbox* mailbox, Message::Kind kind, const char* format,
                                   const char* packed) {
  const unsigned format_bytes = length(format), start = sizeof(Message) + padded(format_bytes + 1);
  unsigned bytes = start;
  const Arguments arguments(format, packed, [&](unsigned, const char*, unsigned size) {
    bytes += padded(size + 1);
  });
  bytes += padded(arguments.bytes);

  // Output that is known not to fit takes no place, so that some is left for errors.
  const Count room = kind == Message::kOutput ? mailbox->output_bytes : mailbox->total_bytes;
  const bool may_fit = __atomic_load_n(&mailbox->reserved, __ATOMIC_RELAXED) + bytes <= room;
  const Count place = may_fit ? __atomic_fetch_add(&mailbox->reserved, bytes, __ATOMIC_ACQUIRE) : 0;
  const bool fits = may_fit && place + bytes <= room;
  if (!fits) __atomic_store_n(&mailbox->has_lost, 1, __ATOMIC_RELAXED);
  if (!may_fit || place > mailbox->total_bytes) return arguments.count;

  char* const first = mailbox->messages + place;
  Message* const message = (Message*)first;
  if (!fits) {
    kind = Message::kLost;
  } else {
    copy_text(first + sizeof(Message), format, format_bytes);
    for (unsigned i = 0; i < arguments.bytes; i += 4)
      *(unsigned*)(first + start + i) = *(const unsigned*)(packed + i);
    char* end = first + start + padded(arguments.bytes);
    Arguments(format, packed, [&](unsigned offset, const char* text, unsigned size) {
      *(char**)(first + start + offset) = end;
      end = copy_text(end, text, size);
    });
  }
  message->bytes = bytes;
  message->arguments = packed ? start : 0;
  __atomic_store_n(&message->kind, kind, __ATOMIC_RELEASE);
  return arguments.count;
}

struct Position {
  unsigned block[3] = {__builtin_amdgcn_workgroup_id_x(), __builtin_amdgcn_workgroup_id_y(),
                       __builtin_amdgcn_workgroup_id_z()};
  unsigned thread[3] = {__builtin_amdgcn_workitem_id_x(), __builtin_amdgcn_workitem_id_y(),
                        __builtin_amdgcn_workitem_id_z()};
};

// Returns whether this is the first failure.
bool fail(Services* services, unsigned error) {
  if (__atomic_exchange_n(&services->stopped, 1, __ATOMIC_RELAXED)) return false;
  __atomic_store_n(&services->mailbox->fault, error, __ATOMIC_RELEASE);
  return true;
}

}  // namespace

extern "C" {

int anywarp_services_print(Services* services, const char* format, const char* packed) {
  return format ? post(services->mailbox, Message::kOutput, format, packed) : -1;
}

void anywarp_services_assert(Services* services, const char* text, const char* file, unsigned line,
                             const char* function) {
  const struct {
    const char* file;
    unsigned line;
    const char* function;
    Position position;
    const char* text;
  } packed = {file, line, function, {}, text};
  post(services->mailbox, Message::kError,
       "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n",
       (const char*)&packed);
  fail(services, Mailbox::kFailedAssertion);
}

// The hardware's own trap would have HIP abort the process.
void anywarp_services_stop(Services* services, const char* message) {
  const struct {
    const char* message;
    Position position;
  } packed = {message, {}};
  if (fail(services, Mailbox::kFailedLaunch))
    post(services->mailbox, Message::kError, "%s in block (%u,%u,%u)\n", (const char*)&packed);
  anywarp_services_check(services);
}

void anywarp_services_check(Services* services) {
  if (__scoped_atomic_load_n(&services->stopped, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE))
    __builtin_amdgcn_endpgm();
}

// This read may be stale, which is what makes it cheap.
void anywarp_services_enter(const Services* services) {
  if (services->stopped) __builtin_amdgcn_endpgm();
}

}  // extern "C"
