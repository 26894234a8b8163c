# `cpack` makes a .deb of the component `daemon`: the two programs and the systemd unit.
set(CPACK_GENERATOR DEB)
set(CPACK_COMPONENTS_ALL daemon)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_DESCRIPTION
    "navd keeps named grids in memory, and answers requests for paths, flow fields\nand crowds.")
set(CPACK_DEBIAN_DAEMON_PACKAGE_NAME navd)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The navd project")
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
