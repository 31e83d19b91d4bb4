def discounted_return(rewards: list[float], gamma: float) -> float:
    total = 0.0
    for reward in reversed(rewards):
        total = reward + gamma * total
    return total


if __name__ == "__main__":
    print(discounted_return([1, 2, 4], 0.5))
