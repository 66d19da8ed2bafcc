# Each *_test.c is one program. It may use any library in the featd_libraries property, and the
# other .c files of its own folder.

pkg_check_modules(check REQUIRED IMPORTED_TARGET check)
get_property(libraries GLOBAL PROPERTY featd_libraries)

add_library(test_main OBJECT capture.c main.c scratch.c)
target_link_libraries(test_main PUBLIC PkgConfig::check featd_base)

file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.c)
foreach(test ${tests})
  get_filename_component(folder ${test} DIRECTORY)
  get_filename_component(name ${test} NAME_WE)
  file(GLOB support CONFIGURE_DEPENDS ${folder}/*.c)
  list(FILTER support EXCLUDE REGEX "_test\\.c$")
  if(support AND NOT TARGET ${folder}_support)
    add_library(${folder}_support OBJECT ${support})
    target_link_libraries(${folder}_support PRIVATE test_main ${libraries})
  endif()
  add_executable(${folder}_${name} ${test})
  target_link_libraries(${folder}_${name} PRIVATE test_main ${libraries}
                        $<TARGET_NAME_IF_EXISTS:${folder}_support>)
  set_target_properties(${folder}_${name} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME ${folder}/${name} COMMAND ${folder}_${name})
endforeach()
