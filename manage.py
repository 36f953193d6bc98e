#!/usr/bin/env python
from crowdplatform.__main__ import main

if __name__ == "__main__":
    main()
