// Prints the cost of a short walk on the demo map. It is both C and C++.
#include <navd/field.h>
#include <stdio.h>

int main(int argc, char **argv) {
    navd_client_def def = {argc > 1 ? argv[1] : NULL, NULL, 0};
    navd_client *client = navd_client_create(&def);
    Navd__V1__Place from = navd_place(nav_place_cell(2, 2)), to = navd_place(nav_place_cell(6, 2));
    Navd__V1__FindPathRequest request;
    navd__v1__find_path_request__init(&request);
    request.grid = (char *)"demo";
    request.from = &from;
    request.to = &to;
    Navd__V1__Path *path = (Navd__V1__Path *)navd_call(client, "FindPath", &request.base);
    if (!path) return fputs(navd_client_error(client)->message, stderr), 1;
    printf("%g\n", path->cost);
    navd_free(path);
    navd_client_destroy(client);
    return 0;
}
