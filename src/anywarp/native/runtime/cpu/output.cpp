#include "output.h"

#include <stdio.h>
#include <string.h>

#include "../support/numbers.h"
#include "../support/report.h"

namespace anywarp::cpu {
namespace {

// A GPU drops old text when its buffer is full. We write it early instead.
constexpr size_t kMostPending = 16 * kMiB;

class PackedArguments {
 public:
  explicit PackedArguments(const void* start) : start_(static_cast<const char*>(start)) {}

  template <class T> T next() {
    T value;
    offset_ = round_up(offset_, sizeof value);
    memcpy(&value, start_ + offset_, sizeof value);
    offset_ += sizeof value;
    ++used_;
    return value;
  }
  int used() const { return used_; }

 private:
  const char* start_;
  size_t offset_ = 0;
  int used_ = 0;
};

// One "%[flags][width][.precision][size]type", cut into its fields.
struct Conversion {
  explicit Conversion(const char* percent) : flags(percent + 1) {
    width = flags + strspn(flags, "-+ #0");
    const char* dot = skip_number(width);
    precision = *dot == '.' ? dot + 1 : nullptr;
    size = precision ? skip_number(precision) : dot;
    type = size + strspn(size, "hlLjzt");
  }

  static const char* skip_number(const char* text) {
    return text + (*text == '*' ? 1 : strspn(text, "0123456789"));
  }
  bool is_one_of(const char* types) const { return *type && strchr(types, *type); }

  const char *flags, *width, *precision, *size, *type;
};

int read_field(const char* field, PackedArguments& arguments) {
  if (*field == '*') return arguments.next<int>();
  size_t number = 0;
  for (; *field >= '0' && *field <= '9'; ++field)
    number = smaller(number * 10 + (*field - '0'), kMiB);
  return number;
}

// Has the host's printf do one conversion.
template <class T>
void append_value(Text& text, const Conversion& conversion, int width, int precision,
                  const char* size, T value) {
  char format[32];
  int flag_count = smaller<long>(conversion.width - conversion.flags, 16);
  snprintf(format, sizeof format, "%%%.*s*.*%s%c", flag_count, conversion.flags, size,
           *conversion.type);
  size_t start = text.size();
  for (size_t room = 64;;) {
    text.resize(start + room);
    size_t length = larger(snprintf(&text[start], room, format, width, precision, value), 0);
    if (length < room) return text.resize(start + length);
    room = length + 1;
  }
}

void append_conversion(Text& text, const Conversion& conversion, PackedArguments& arguments) {
  int width = read_field(conversion.width, arguments);
  int precision = conversion.precision ? read_field(conversion.precision, arguments) : -1;
  auto append = [&](const char* size, auto value) {
    append_value(text, conversion, width, precision, size, value);
  };
  const char* size = conversion.size;
  if (*conversion.type == 's')
    append("", arguments.next<const char*>());
  else if (*conversion.type == 'p')
    append("", arguments.next<const void*>());
  else if (conversion.is_one_of("aAeEfFgG"))
    append("", arguments.next<double>());
  else if (*conversion.type == 'c' || size == conversion.type)
    append("", arguments.next<int>());
  else if (size[0] == 'h')
    append(size[1] == 'h' ? "hh" : "h", arguments.next<int>());
  else
    append("ll", arguments.next<long long>());
}

}  // namespace

int format_packed(Text& text, const char* format, const void* packed) {
  PackedArguments arguments(packed);
  while (*format) {
    if (*format != '%') {
      text.push_back(*format++);
      continue;
    }
    Conversion conversion(format);
    if (packed && conversion.is_one_of("cdiouxXaAeEfFgGps")) {
      append_conversion(text, conversion, arguments);
      format = conversion.type + 1;
    } else {
      // "%%" is one sign, and what is not a conversion is printed as it stands.
      text.push_back('%');
      format += format[1] == '%' ? 2 : 1;
    }
  }
  return arguments.used();
}

void Output::append(const Text& text) {
  Lock lock(mutex_);
  pending_.insert(pending_.end(), text.begin(), text.end());
  has_pending_ = true;
  if (pending_.size() > kMostPending) write_out();
}

void Output::flush() {
  if (!has_pending_) return;
  Lock lock(mutex_);
  write_out();
}

void Output::write_out() {
  if (!pending_.empty()) fwrite(pending_.data(), 1, pending_.size(), print_stream());
  fflush(print_stream());
  pending_.clear();
  has_pending_ = false;
}

}  // namespace anywarp::cpu
