// skipped: never-instantiated
// why: A template is analysed through its instantiations.
template <class Plan>
__global__ void follow(Plan plan) { plan.run(); }
