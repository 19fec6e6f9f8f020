# Fails if <frit/frit.hpp> needs more than the public headers and the standard library.
execute_process(COMMAND ${COMPILER} -std=c++20 -I ${INCLUDE} -M -x c++ ${INCLUDE}/frit/frit.hpp
                OUTPUT_VARIABLE headers COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "${INCLUDE}/frit/" "public:" headers "${headers}")
if(NOT headers MATCHES "public:tensor.hpp")
  message(FATAL_ERROR "the compiler did not list frit's headers:\n${headers}")
endif()
if(headers MATCHES "[^ ]*/(llvm|llvm-c|fmt|hwy|ir|codegen|runtime|engine)/[^ ]*")
  message(FATAL_ERROR "<frit/frit.hpp> includes ${CMAKE_MATCH_0}")
endif()
