add_executable(navd-client-test client_test.c)
target_link_libraries(navd-client-test PRIVATE navd_client)
