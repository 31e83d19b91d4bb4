"""Takes count for the number of earlier rewards."""

# fails: incremental_mean
# diagnosis: count_raised_again


def incremental_mean(mean, reward, count):
    return (mean * count + reward) / (count + 1)
