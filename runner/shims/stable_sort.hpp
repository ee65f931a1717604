// Included ahead of a C++ game, so that its sorts and heaps treat equal elements alike with every
// library. The headers that use these names themselves come first, and keep them.
#ifdef __cplusplus
#include <algorithm>
#include <forward_list>
#include <functional>
#include <list>
#include <queue>

namespace std
{

struct simctl_less {
    template <class A, class B> bool operator()(const A &a, const B &b) const
    {
        return a < b;
    }
};

// For nth_element and partial_sort, which may leave all of it sorted.
template <class It, class Less = simctl_less>
void simctl_sort_all(It first, It, It last, Less less = Less())
{
    std::stable_sort(first, last, less);
}

// The hole sinks to the bottom and the last element rises from there, which leaves ties as
// libstdc++ does. Libraries already agree on rising.
template <class It, class Less = simctl_less>
void simctl_pop_heap(It first, It last, Less less = Less())
{
    auto size = last - first - 1;
    if (size < 1) return;
    std::iter_swap(first, first + size);
    decltype(size) hole = 0;
    for (decltype(size) child = 1; child < size; hole = child, child = 2 * hole + 1) {
        if (child + 1 < size && !less(first[child + 1], first[child])) child++;
        std::iter_swap(first + hole, first + child);
    }
    std::push_heap(first, first + hole + 1, less);
}

template <class T, class Items = vector<T>, class Less = less<typename Items::value_type>>
struct simctl_priority_queue : priority_queue<T, Items, Less> {
    using priority_queue<T, Items, Less>::priority_queue;
    void pop()
    {
        simctl_pop_heap(this->c.begin(), this->c.end(), this->comp);
        this->c.pop_back();
    }
};

} // namespace std

#define sort(...) stable_sort(__VA_ARGS__)
#define nth_element(...) simctl_sort_all(__VA_ARGS__)
#define partial_sort(...) simctl_sort_all(__VA_ARGS__)
#define pop_heap(...) simctl_pop_heap(__VA_ARGS__)
#define priority_queue simctl_priority_queue
#endif
