/*
 * The section macros that vkpulse.h describes, and what they expand to. Include that header, and
 * use nothing else from this one.
 */
#ifndef VKPULSE_MACROS_H
#define VKPULSE_MACROS_H

/* The empty string makes sure of a literal: a site remembers the first name that it sees. */
#define VKP_SCOPE(name) VKP_SCOPE_(("" name), __COUNTER__)
#define VKP_FUNCTION() VKP_SCOPE_(__func__, __COUNTER__)
#define VKP_BEGIN(name) VKP_AT_SITE_(vkp_site_begin_, "" name)
#define VKP_NEXT(name) VKP_AT_SITE_(vkp_site_next_, "" name)
#define VKP_END() vkp_site_end_()

#define VKP_AT_SITE_(function, name)                \
    do {                                            \
        static vkp_site vkp_this_site_ = {name, 0}; \
        function(&vkp_this_site_);                  \
    } while (0)

#define VKP_SCOPE_(name, number) VKP_SCOPE_NUMBERED_(name, number)
#define VKP_SCOPE_NUMBERED_(name, number)                                          \
    static vkp_site vkp_site_##number = {name, 0};                                 \
    __attribute__((cleanup(vkp_scope_end_), unused)) uint32_t vkp_scope_##number = \
        vkp_scope_begin_(&vkp_site_##number)

#define VKP_INLINE_ static inline __attribute__((always_inline, unused))

#ifdef __cplusplus
extern "C" {
#endif

typedef struct vkp_site {
    const char *name;
    uint64_t hash; /* of the name; zero until first use */
} vkp_site;

/*
 * A thread's open sections are `stacked` ones that the library holds, and inside those, `skipped`
 * ones that it does not. While measuring is stopped, a section only notes its site, so that paths
 * are right if measuring starts inside it.
 */
typedef struct vkp_thread_state {
    uint32_t stacked;
    uint32_t skipped;
    uint32_t site_capacity;
    vkp_site **skipped_sites;
    struct vkp_thread *fast_thread; /* NULL unless the thread can take the fast paths */
} vkp_thread_state;

#define VKP_MODE_STOPPED 1u
#define VKP_MODE_MIRRORED 2u

extern __attribute__((visibility("default"))) unsigned vkp_mode;
extern __thread __attribute__((visibility("default"), tls_model("initial-exec")))
vkp_thread_state vkp_local;

VKP_API void vkp_begin_at(vkp_site *site);
VKP_API void vkp_next_at(vkp_site *site);

/* Ends a scope in which the begins and ends did not pair up. */
VKP_API void vkp_end_at_depth(uint32_t depth);

VKP_INLINE_ bool vkp_is_stopped_(void)
{
    return __atomic_load_n(&vkp_mode, __ATOMIC_RELAXED) & VKP_MODE_STOPPED;
}

VKP_INLINE_ void vkp_site_begin_(vkp_site *site)
{
    if (vkp_is_stopped_() && vkp_local.skipped < vkp_local.site_capacity)
        vkp_local.skipped_sites[vkp_local.skipped++] = site;
    else
        vkp_begin_at(site);
}

VKP_INLINE_ void vkp_site_end_(void)
{
    if (vkp_local.skipped)
        vkp_local.skipped--;
    else
        vkp_end();
}

VKP_INLINE_ void vkp_site_next_(vkp_site *site)
{
    if (vkp_is_stopped_() && vkp_local.skipped - 1 < vkp_local.site_capacity)
        vkp_local.skipped_sites[vkp_local.skipped - 1] = site;
    else
        vkp_next_at(site);
}

VKP_INLINE_ uint32_t vkp_scope_begin_(vkp_site *site)
{
    uint32_t depth = vkp_local.stacked + vkp_local.skipped + 1;
    vkp_site_begin_(site);
    return depth;
}

VKP_INLINE_ void vkp_scope_end_(const uint32_t *depth)
{
    if (__builtin_expect(vkp_local.stacked + vkp_local.skipped == *depth, 1))
        vkp_site_end_();
    else
        vkp_end_at_depth(*depth);
}

#ifdef __cplusplus
}
#endif

#endif
