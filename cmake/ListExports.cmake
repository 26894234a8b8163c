# Writes to OUTPUT a linker version script that exports the functions declared in HEADERS, and
# nothing else. A declaration starts at the beginning of a line.
set(script "{\n  global:\n")
foreach(header IN LISTS HEADERS)
    file(READ ${header} text)
    string(REGEX MATCHALL "\n[a-z][^\n(/]*\\(" declarations "${text}")
    list(FILTER declarations EXCLUDE REGEX "^\n(static|typedef) ")
    foreach(declaration IN LISTS declarations)
        if(declaration MATCHES "(nav_[a-z0-9_]+)\\($")
            string(APPEND script "    ${CMAKE_MATCH_1};\n")
        endif()
    endforeach()
endforeach()
file(WRITE ${OUTPUT} "${script}  local: *;\n};\n")
