# Run as a script: writes the list FILES into the C file OUTPUT, as server/web/files.h declares it.
# Each is named by its path from FOLDER.
set(type.html "text/html; charset=utf-8")
set(type.css "text/css; charset=utf-8")
set(type.js "text/javascript; charset=utf-8")
set(type.svg "image/svg+xml")

file(WRITE ${OUTPUT} "#include \"web/files.h\"\n\nconst web_file web_files[] = {\n")
foreach(path IN LISTS FILES)
    cmake_path(RELATIVE_PATH path BASE_DIRECTORY ${FOLDER} OUTPUT_VARIABLE name)
    cmake_path(GET path EXTENSION LAST_ONLY extension)
    file(SIZE ${path} size)
    file(READ ${path} bytes HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
    file(APPEND ${OUTPUT}
         "{\"${name}\", \"${type${extension}}\", (const unsigned char[]){${bytes}}, ${size}},\n")
endforeach()
file(APPEND ${OUTPUT} "{0}};\n")
