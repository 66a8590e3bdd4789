if(NOT TARGET noncegrid_python)
    return()
endif()

# The interpreter is the one that the module was built for. If it has no pytest, Debian's serves: it is pure Python.
get_target_property(interpreter Python::Interpreter LOCATION)
add_test(NAME PythonModule COMMAND ${interpreter} -B -c
    "import sys\nsys.path.append('/usr/lib/python3/dist-packages')\nimport pytest\nsys.exit(pytest.main())"
    -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(PythonModule PROPERTIES LABELS python TIMEOUT 600 ENVIRONMENT
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python;PYTEST_DISABLE_PLUGIN_AUTOLOAD=1;NONCEGRID=$<TARGET_FILE:noncegrid_cli>")
