def discounted_return(rewards: list[float], gamma: float) -> float:
    return 0.0  # TODO


if __name__ == "__main__":
    print(discounted_return([1, 2, 4], 0.5))
