# Defines frit::frit, and frit::formats if it was built. Neither needs another package.
include(${CMAKE_CURRENT_LIST_DIR}/frit-targets.cmake)
