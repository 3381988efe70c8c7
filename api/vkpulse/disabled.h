/*
 * What vkpulse.h becomes under VKP_DISABLE. Arguments are still checked, and count as used, but are
 * never evaluated. Include that header, and use nothing from this one.
 */
#ifndef VKPULSE_DISABLED_H
#define VKPULSE_DISABLED_H

#define VKP_NOTHING_(call) (0 ? call : (void)0)
#define VKP_ZERO_(call) __extension__({ 0 ? call : 0; })

#define VKP_SCOPE(name) ((void)sizeof("" name))
#define VKP_FUNCTION() ((void)0)
#define VKP_BEGIN(name) ((void)sizeof("" name))
#define VKP_NEXT(name) ((void)sizeof("" name))
#define VKP_END() ((void)0)

#define vkp_begin(...) VKP_NOTHING_(vkp_begin(__VA_ARGS__))
#define vkp_end(...) VKP_NOTHING_(vkp_end(__VA_ARGS__))
#define vkp_end_named(...) VKP_NOTHING_(vkp_end_named(__VA_ARGS__))
#define vkp_split(...) VKP_NOTHING_(vkp_split(__VA_ARGS__))
#define vkp_set_thread_name(...) VKP_NOTHING_(vkp_set_thread_name(__VA_ARGS__))
#define vkp_release_thread(...) VKP_NOTHING_(vkp_release_thread(__VA_ARGS__))
#define vkp_frame(...) VKP_NOTHING_(vkp_frame(__VA_ARGS__))
#define vkp_frame_begin(...) VKP_NOTHING_(vkp_frame_begin(__VA_ARGS__))
#define vkp_frame_end(...) VKP_NOTHING_(vkp_frame_end(__VA_ARGS__))
#define vkp_set_window(...) VKP_ZERO_(vkp_set_window(__VA_ARGS__))
#define vkp_start(...) VKP_NOTHING_(vkp_start(__VA_ARGS__))
#define vkp_stop(...) VKP_NOTHING_(vkp_stop(__VA_ARGS__))
#define vkp_is_active(...) VKP_ZERO_(vkp_is_active(__VA_ARGS__))
#define vkp_reset(...) VKP_NOTHING_(vkp_reset(__VA_ARGS__))
#define vkp_clear(...) VKP_NOTHING_(vkp_clear(__VA_ARGS__))
#define vkp_clear_thread(...) VKP_NOTHING_(vkp_clear_thread(__VA_ARGS__))
#define vkp_now_ns(...) VKP_ZERO_(vkp_now_ns(__VA_ARGS__))
#define vkp_lookup(...) VKP_ZERO_(vkp_lookup(__VA_ARGS__))
#define vkp_lookup_frame(...) VKP_ZERO_(vkp_lookup_frame(__VA_ARGS__))
#define vkp_snapshot_take(...) VKP_ZERO_(vkp_snapshot_take(__VA_ARGS__))
#define vkp_snapshot_free(...) VKP_NOTHING_(vkp_snapshot_free(__VA_ARGS__))
#define vkp_snapshot_count(...) VKP_ZERO_(vkp_snapshot_count(__VA_ARGS__))
#define vkp_snapshot_at(...) VKP_ZERO_(vkp_snapshot_at(__VA_ARGS__))
#define vkp_snapshot_find(...) VKP_ZERO_(vkp_snapshot_find(__VA_ARGS__))
#define vkp_snapshot_summary(...) VKP_ZERO_(vkp_snapshot_summary(__VA_ARGS__))
#define vkp_report_string(...) VKP_ZERO_(vkp_report_string(__VA_ARGS__))
#define vkp_report_file(...) VKP_ZERO_(vkp_report_file(__VA_ARGS__))
#define vkp_report_every(...) VKP_ZERO_(vkp_report_every(__VA_ARGS__))
#define vkp_provider_create(...) VKP_ZERO_(vkp_provider_create(__VA_ARGS__))
#define vkp_provider_attach(...) VKP_ZERO_(vkp_provider_attach(__VA_ARGS__))
#define vkp_providers_poll(...) VKP_NOTHING_(vkp_providers_poll(__VA_ARGS__))
#define vkp_set_mirror(...) VKP_NOTHING_(vkp_set_mirror(__VA_ARGS__))

#endif
