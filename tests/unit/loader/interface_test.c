/* The layer as its neighbours in a chain meet it. The numbers are those of the LLP_LAYER rules. */
#include "collectors/layer/negotiate.h"
#include "tests/unit/gpu/program.h"

#define NAME "VK_LAYER_VKPULSE_profiler"
#define FIND(instance, name) ((PFN_##name)negotiated(2).pfnGetInstanceProcAddr(instance, #name))

/* What the next layer was given. */
static struct {
    const void *link, *place, *content;
    const VkAllocationCallbacks *allocator;
    const char *extension;
    uint64_t adopted;
} below;

static const VkAllocationCallbacks programs_allocator;
static VkLayerInstanceLink later_instance_link;
static VkLayerDeviceLink later_device_link;

static VkNegotiateLayerInterface negotiated(uint32_t version)
{
    VkNegotiateLayerInterface offer = {LAYER_NEGOTIATE_INTERFACE_STRUCT,
                                       .loaderLayerInterfaceVersion = version};
    assert_int_equal(vkp_layer_negotiate(&offer), VK_SUCCESS);
    return offer;
}

static VkResult create_instance(const VkInstanceCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkInstance *instance)
{
    const VkLayerInstanceCreateInfo *chain = info->pNext;
    below = (typeof(below)){chain->u.pLayerInfo, instance, *instance, allocator,
                            .extension = info->ppEnabledExtensionNames[0]};
    return ((PFN_vkCreateInstance)fake_proc_addr(NULL, "vkCreateInstance"))(info, NULL, instance);
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *device)
{
    const VkLayerDeviceCreateInfo *chain = info->pNext;
    while (chain->sType != VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO)
        chain = chain->pNext;
    below = (typeof(below)){chain->u.pLayerInfo, device, *device, .allocator = allocator};
    return ((PFN_vkCreateDevice)fake_proc_addr(NULL, "vkCreateDevice"))(physical, info, NULL,
                                                                        device);
}

static PFN_vkVoidFunction next_proc_addr(VkInstance instance, const char *name)
{
    if (!strcmp(name, "vkCreateInstance"))
        return (PFN_vkVoidFunction)create_instance;
    return strcmp(name, "vkCreateDevice") ? fake_proc_addr(instance, name)
                                          : (PFN_vkVoidFunction)create_device;
}

static PFN_vkVoidFunction next_device_proc_addr(VkDevice device, const char *name)
{
    (void)device;
    return fake_proc_addr(NULL, name);
}

static VkResult adopt(VkDevice device, void *object)
{
    assert_ptr_equal(device, program.device);
    below.adopted += object != NULL;
    return VK_SUCCESS;
}

/* The loader hands the end of the chain something of its own in the place for the result. */
static VkPhysicalDevice make_instance(void)
{
    VkLayerInstanceLink link = {&later_instance_link, next_proc_addr, NULL};
    VkLayerInstanceCreateInfo chain = {VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO,
                                       .function = VK_LAYER_LINK_INFO, .u.pLayerInfo = &link};
    VkInstanceCreateInfo info = {.pNext = &chain,
                                 .enabledExtensionCount = 1,
                                 .ppEnabledExtensionNames = (const char *[]){"VK_NEW_unheard_of"}};
    program.instance = (VkInstance)&below;
    assert_int_equal(FIND(NULL, vkCreateInstance)(&info, &programs_allocator, &program.instance),
                     VK_SUCCESS);
    VkPhysicalDevice physical;
    FIND(program.instance, vkEnumeratePhysicalDevices)(program.instance, &(uint32_t){1}, &physical);
    return physical;
}

static void make_device(VkPhysicalDevice physical)
{
    VkLayerDeviceLink link = {&later_device_link, next_proc_addr, next_device_proc_addr};
    VkLayerDeviceCreateInfo callback = {VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO,
                                        .function = VK_LOADER_DATA_CALLBACK,
                                        .u.pfnSetDeviceLoaderData = adopt};
    VkLayerDeviceCreateInfo chain = {VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, &callback,
                                     VK_LAYER_LINK_INFO, .u.pLayerInfo = &link};
    VkDeviceQueueCreateInfo queue = {.queueCount = 1};
    VkDeviceCreateInfo info = {
        .pNext = &chain, .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
    program.device = (VkDevice)&below;
    assert_int_equal(FIND(program.instance, vkCreateDevice)(physical, &info, &programs_allocator,
                                                            &program.device),
                     VK_SUCCESS);
}

/* 5 */
static void a_newer_loader_is_offered_version_2_and_an_older_one_is_refused(void)
{
    assert_int_equal(negotiated(9).loaderLayerInterfaceVersion, 2);
    VkNegotiateLayerInterface old = {LAYER_NEGOTIATE_INTERFACE_STRUCT,
                                     .loaderLayerInterfaceVersion = 1};
    assert_int_equal(vkp_layer_negotiate(&old), VK_ERROR_INITIALIZATION_FAILED);
}

/* 12, 13, 17, 21, 22 */
static void the_next_layer_gets_its_own_link_and_all_that_the_loader_passed(void)
{
    VkPhysicalDevice physical = make_instance();
    assert_ptr_equal(below.link, &later_instance_link);
    assert_ptr_equal(below.place, &program.instance);
    assert_ptr_equal(below.content, &below);
    assert_ptr_equal(below.allocator, &programs_allocator);
    assert_string_equal(below.extension, "VK_NEW_unheard_of");

    make_device(physical);
    assert_ptr_equal(below.link, &later_device_link);
    assert_ptr_equal(below.place, &program.device);
    assert_ptr_equal(below.content, &below);
    assert_ptr_equal(below.allocator, &programs_allocator);
}

/* 15, 16 */
static void the_layer_lists_itself_and_no_extension_and_passes_other_questions_on(void)
{
    uint32_t count = 0;
    VkLayerProperties layers[2];
    assert_int_equal(FIND(NULL, vkEnumerateInstanceLayerProperties)(&count, layers), VK_INCOMPLETE);
    count = 2;
    assert_int_equal(FIND(NULL, vkEnumerateInstanceLayerProperties)(&count, layers), VK_SUCCESS);
    assert_int_equal(count, 1);
    assert_string_equal(layers->layerName, NAME);

    PFN_vkEnumerateInstanceExtensionProperties of_instance =
        FIND(NULL, vkEnumerateInstanceExtensionProperties);
    assert_int_equal(of_instance(NULL, &count, NULL), VK_ERROR_LAYER_NOT_PRESENT);
    assert_int_equal(of_instance("VK_LAYER_OTHER_one", &count, NULL), VK_ERROR_LAYER_NOT_PRESENT);
    assert_int_equal(of_instance(NAME, &count, NULL), VK_SUCCESS);
    assert_int_equal(count, 0);

    VkPhysicalDevice physical = make_instance();
    PFN_vkEnumerateDeviceExtensionProperties of_device =
        FIND(program.instance, vkEnumerateDeviceExtensionProperties);
    assert_int_equal(of_device(physical, NULL, &count, NULL), VK_SUCCESS);
    assert_int_equal(count, 1);
    assert_int_equal(of_device(physical, NAME, &count, NULL), VK_SUCCESS);
    assert_int_equal(count, 0);
}

/* 19 */
static void each_command_buffer_of_ours_is_given_the_loaders_table(void)
{
    make_device(make_instance());
    volkInitializeCustom(negotiated(2).pfnGetInstanceProcAddr);
    volkLoadInstance(program.instance);
    use_queue(FAKE_GRAPHICS_FAMILY, 0, 0);
    VkCommandBuffer first = primary(0), second = primary(0);
    labelled_dispatch(first, "first", 1);
    labelled_dispatch(second, "second", 1);
    SUBMIT(ended(first), ended(second));
    assert_true(below.adopted);
    assert_int_equal(below.adopted, fake.command_buffers - 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(a_newer_loader_is_offered_version_2_and_an_older_one_is_refused),
        ISOLATED_TEST(the_next_layer_gets_its_own_link_and_all_that_the_loader_passed),
        ISOLATED_TEST(the_layer_lists_itself_and_no_extension_and_passes_other_questions_on),
        ISOLATED_TEST(each_command_buffer_of_ours_is_given_the_loaders_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
