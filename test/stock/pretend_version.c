/* Preloaded, and linked against a libucp, makes that state that it is 1.MINOR.0. */

void ucp_get_version(unsigned* major, unsigned* minor, unsigned* patch) {
    *major = 1;
    *minor = MINOR;
    *patch = 0;
}
