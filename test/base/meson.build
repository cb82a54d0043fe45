settings_manual = meson.project_source_root() / 'docs/settings.md'
test('settings',
     executable('settings_test', 'settings_test.cpp', dependencies: [base_dep, catch_dep],
                cpp_args: f'-DSETTINGS_MANUAL="@settings_manual@"', override_options: test_options),
     suite: 'base')
