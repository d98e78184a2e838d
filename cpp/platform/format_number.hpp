// Numbers in error messages.
#pragma once

#include <sstream>
#include <string>

namespace telm {

// Six significant digits, as printf's %g. std::to_string would write 1e300 in full.
inline std::string format_number(double value) {
  std::ostringstream stream;
  stream << value;
  return stream.str();
}

}  // namespace telm
