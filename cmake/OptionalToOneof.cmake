# Copies the schema FROM to TO for protobuf-c, which refuses proto3's `optional`. A oneof with one
# member is the same on the wire, and gives C a `has_NAME_case` that is zero when NAME is unset.
file(READ ${FROM} schema)
string(REGEX REPLACE "(\n *)optional ([A-Za-z0-9_.]+) ([a-z0-9_]+) = ([0-9]+);"
                     "\\1oneof has_\\3 { \\2 \\3 = \\4; }" schema "${schema}")
file(WRITE ${TO} "${schema}")
