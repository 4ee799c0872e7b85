/* Finds chatter: a variable that swings back and forth from substep to substep. */

/* It must turn so often in so many substeps, which is a period of three substeps or less. */
#define TURNS 6
#define WINDOW 9
/* The looks in a burst. The first gives a value, and the second a direction. */
#define BURST (WINDOW + 2)
/* Any two substeps of such chatter hold a swing, so a burst ends after these looks if nothing has swung. */
#define FIRST_LOOKS 3
/* A swing counts if it passes the variable's own least by this share of the value. */
#define LEAST_SHARE 0.05

typedef struct {
    int64_t type, reference;
    double least;
    double time, low, high; /* when it was first seen to chatter, or 0, and the swing then */
    double last;
    int64_t direction, turns; /* a bit for each recent substep */
} Watch;

static inline void look(Watch *watch, double value, double time, bool is_first) {
    const double last = watch->last, low = value < last ? value : last, high = value < last ? last : value;
    const bool swings = !is_first && high - low > watch->least + LEAST_SHARE * (high > -low ? high : -low);
    const int64_t direction = is_first ? 0 : !swings ? watch->direction : value > last ? 1 : -1;
    watch->turns = is_first ? 0 : (watch->turns << 1 | (direction * watch->direction < 0)) & ((1 << WINDOW) - 1);
    watch->direction = direction;
    watch->last = value;
    if (!(watch->turns & 1) || watch->time) return;
    int count = 0;
    for (int64_t bits = watch->turns; bits; bits >>= 1) count += bits & 1;
    if (count >= TURNS) watch->time = time, watch->low = low, watch->high = high;
}
