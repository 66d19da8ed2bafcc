# Makes a build for libFuzzer, which needs clang. It is given as CMAKE_PROJECT_INCLUDE, so that the
# product's own build knows nothing of it.

# clang also counts NULL + 0 as an overflow, and an empty slice may have a NULL.
set(sanitizers -fsanitize=address,undefined -fno-sanitize=pointer-overflow)
add_compile_options(-O1 -gline-tables-only ${sanitizers} -fsanitize=fuzzer-no-link
                    -fno-sanitize-recover=all -fno-omit-frame-pointer)
add_compile_definitions(FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
add_link_options(${sanitizers})
set(CMAKE_BUILD_TYPE Fuzz CACHE STRING "" FORCE)  # One with no flags of its own.

# featctl without its commands, which would only lengthen the build.
function(add_featctl_readers)
  set(folders backup disk input output tables values)
  list(TRANSFORM folders REPLACE ".+" "${PROJECT_SOURCE_DIR}/tools/featctl/\\0/*.c")
  file(GLOB sources CONFIGURE_DEPENDS ${folders})
  set(others export/checkpoint.c flags.c ingest/decoder.c load/binder.c patience.c remote.c)
  list(TRANSFORM others PREPEND ${PROJECT_SOURCE_DIR}/tools/featctl/)
  add_library(featctl_readers STATIC ${sources} ${others})
  target_link_libraries(featctl_readers PUBLIC featd_model featd_rpc PkgConfig::rdkafka ${CSV_LIBRARY})
endfunction()

function(add_fuzz_targets)
  set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  set(script ${PROJECT_BINARY_DIR}/fuzz_script.bin)
  add_custom_command(
    OUTPUT ${script}
    COMMAND ${PROTOC} -I${here} -I${PROJECT_SOURCE_DIR}/api --encode=featd.fuzz.Script
            script.proto < ${here}/script.txtpb > ${script}
    DEPENDS ${here}/script.proto ${here}/script.txtpb ${PROJECT_SOURCE_DIR}/api/featd.proto)

  add_featctl_readers()
  file(GLOB sources CONFIGURE_DEPENDS ${here}/*.c)
  add_library(fuzz_support STATIC ${sources} ${script})
  target_link_libraries(fuzz_support PUBLIC featctl_readers featd_service featd_replication)
  target_compile_options(fuzz_support PRIVATE -fno-sanitize=fuzzer-no-link)

  add_custom_target(fuzz_targets)
  file(GLOB targets CONFIGURE_DEPENDS ${here}/targets/*.c)
  foreach(source ${targets})
    get_filename_component(name ${source} NAME_WE)
    file(GLOB parts CONFIGURE_DEPENDS ${here}/targets/${name}/*.c)
    add_executable(fuzz_${name} ${source} ${parts})
    target_link_libraries(fuzz_${name} PRIVATE fuzz_support)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer LINKER:--as-needed,--wrap=log_fatal)
    add_dependencies(fuzz_targets fuzz_${name})
  endforeach()
  target_link_options(fuzz_tokens PRIVATE LINKER:--wrap=token_open,--wrap=token_seal)
  target_sources(fuzz_others PRIVATE ${PROJECT_SOURCE_DIR}/tools/featd/flag_values.c)
  target_link_libraries(fuzz_others PRIVATE featd_client)
endfunction()

cmake_language(DEFER CALL add_fuzz_targets)
