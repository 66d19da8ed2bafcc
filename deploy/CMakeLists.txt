# What `cmake --install` installs, and the Debian package. See docs/installing.md.

include(GNUInstallDirs)

foreach(program featd featctl featbench)
  add_custom_command(
    OUTPUT ${program}.1.gz
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/man-page.sh $<TARGET_FILE:${program}> > ${program}.1
    COMMAND gzip --best --no-name --force ${program}.1
    DEPENDS ${program} man-page.sh completion.sh)
  list(APPEND man_pages ${CMAKE_CURRENT_BINARY_DIR}/${program}.1.gz)

  install(TARGETS ${program})
  install(FILES completion.sh RENAME ${program}
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endforeach()
add_custom_target(man_pages ALL DEPENDS ${man_pages})

install(FILES ${man_pages} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ../api/featd.proto DESTINATION ${CMAKE_INSTALL_DATADIR}/featd)
install(FILES ../README.md TYPE DOC)
install(DIRECTORY ../docs TYPE DOC FILES_MATCHING PATTERN *.md PATTERN *.png PATTERN *.svg
        PATTERN examples EXCLUDE)

# Only in the package, since these need the user that it creates.
set(debian_only COMPONENT debian EXCLUDE_FROM_ALL)
install(FILES debian/featd.service DESTINATION /lib/systemd/system ${debian_only})
install(FILES debian/featd.default RENAME featd DESTINATION /etc/default ${debian_only})

add_custom_command(
  OUTPUT changelog.gz
  COMMAND gzip --best --no-name < ${CMAKE_CURRENT_SOURCE_DIR}/debian/changelog > changelog.gz
  DEPENDS debian/changelog)
add_custom_target(changelog ALL DEPENDS changelog.gz)
install(FILES debian/copyright ${CMAKE_CURRENT_BINARY_DIR}/changelog.gz TYPE DOC ${debian_only})

set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} featd Unspecified /
                                 ${PROJECT_BINARY_DIR} featd libfeatd /
                                 ${PROJECT_BINARY_DIR} featd debian /)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/debian/permissions.cmake)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The featd project" CACHE STRING "The Debian package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "online feature database")
set(CPACK_PACKAGE_DESCRIPTION "\
featd keeps typed rows and event sequences for machine-learning services, and
serves them over gRPC from one process or a replicated cluster.

This package holds the server, the client featctl, the benchmark featbench and
the C library libfeatd.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# tzdata is for `featctl load --timezone`. What --encoding needs comes with libc6.
# ca-certificates is for a Kafka whose certificate is from a public CA.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "adduser, ca-certificates, tzdata")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, etcd-server, redis-server")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA conffiles postinst prerm postrm)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/debian/)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
