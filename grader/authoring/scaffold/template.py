def discounted_return(rewards: list[float], gamma: float) -> float:
    raise NotImplementedError


if __name__ == "__main__":
    print(discounted_return([1, 2, 4], 0.5))
