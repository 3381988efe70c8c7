# find_package(vkpulse) gives the targets vkpulse::vkpulse and, for vkp_serve(), vkpulse::serve.
get_filename_component(_vkpulse_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_vkpulse_prefix "${_vkpulse_prefix}/../../.." ABSOLUTE)

if(NOT TARGET vkpulse::vkpulse)
  add_library(vkpulse::vkpulse SHARED IMPORTED)
  set_target_properties(vkpulse::vkpulse PROPERTIES
    IMPORTED_LOCATION "${_vkpulse_prefix}/lib/libvkpulse.so.0"
    INTERFACE_INCLUDE_DIRECTORIES "${_vkpulse_prefix}/include")

  add_library(vkpulse::serve SHARED IMPORTED)
  set_target_properties(vkpulse::serve PROPERTIES
    IMPORTED_LOCATION "${_vkpulse_prefix}/lib/libvkpulse-serve.so.0"
    INTERFACE_LINK_LIBRARIES vkpulse::vkpulse)
endif()
unset(_vkpulse_prefix)
