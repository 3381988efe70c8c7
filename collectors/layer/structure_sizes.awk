# Pairs each structure of vulkan_core.h with its sType, as X(TYPE, STRUCTURE). The two names are
# spelled alike, apart from case and underscores.
function plain(name) {
    gsub(/_/, "", name)
    return toupper(name)
}

$1 ~ /^VK_STRUCTURE_TYPE_/ && $3 ~ /^[0-9]+,$/ && !in_beta {
    types[plain(substr($1, length("VK_STRUCTURE_TYPE_") + 1))] = $1
}
/^#ifdef VK_ENABLE_BETA_EXTENSIONS/ { in_beta = 1 }
/^#endif/ { in_beta = 0 }

$1 == "typedef" && $2 == "struct" && $4 == "{" && plain(substr($3, 3)) in types {
    print "X(" types[plain(substr($3, 3))] ", " $3 ")"
}
