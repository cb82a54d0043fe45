# tools/dist/build stages the files and lists them.

# Only ud_verbs needs libibverbs, and a node without it still has udp.
%global __requires_exclude ^libibverbs
%global __provides_exclude_from /ucshim/.*[.]so$
%global __os_install_post %{nil}
%global _build_id_links none
%global _binary_payload w6.xzdio

Name: ucshim
Version: %{ucshim_version}
Release: 1
Summary: %{ucshim_summary}
License: BSD-3-Clause AND BSD-2-Clause AND BSL-1.0 AND CC0-1.0 AND LGPL-2.1-only AND MIT
Suggests: environment-modules, libibverbs

%description
Nothing changes until a job preloads the library, through `ucshim run` or
`module load ucshim`.

%install
cp -a %{staged}/root/. %{buildroot}

%post -p /sbin/ldconfig

%postun -p /sbin/ldconfig

%files -f %{staged}/files
